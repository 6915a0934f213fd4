//! Why text is not accepted as an address.

/// A reason to refuse an address. The sentences never quote the input, which may hold a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    /// Nothing but white space.
    #[error("the address is empty")]
    Empty,
    /// Over [`MAX_BYTES`](crate::MAX_BYTES), as found or once escaped.
    #[error("the address is longer than 2,000 bytes")]
    TooLong,
    /// Another scheme, or none.
    #[error("the address must start with http:// or https://")]
    Scheme,
    /// Typed text that has no scheme and is no domain either.
    #[error("this is not a web address")]
    NotAnAddress,
    /// A control character, such as a tab or a line break.
    #[error("the address contains a line break or another control character")]
    ControlCharacter,
    /// A backslash before the query, which programs read in different ways.
    #[error("the address has a backslash in its host or path")]
    Backslash,
    /// A `%` that starts no escape.
    #[error("the address has a % that is not followed by two hexadecimal digits")]
    Escape,
    /// A user name or a password.
    #[error("the address contains a user name or password")]
    Credentials,
    /// An IPv4 or IPv6 literal, public or not.
    #[error("the host is an IP address, not a name")]
    IpAddress,
    /// A single label, or a reserved or private suffix.
    #[error("the host is not a name on the public internet")]
    PrivateHost,
    /// No host, or one that DNS could not hold.
    #[error("the host name is missing or not valid")]
    Host,
    /// A port that is not a number from 1 to 65535.
    #[error("the port is not a number from 1 to 65535")]
    Port,
    /// Wrappers nested beyond the limit.
    #[error("the address is inside too many link wrappers")]
    TooManyWrappers,
}
