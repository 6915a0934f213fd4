//! `lugger token`: issues, lists and revokes callers' tokens.

use anyhow::Context;
use contract::Name;
use contract::x1::{IssueToken, ListTokens, RevokeTokens, Token};

use crate::output::Output;
use crate::owner::Target;
use crate::table::Table;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Make a token and print it, this once
    Issue {
        /// Whom it stands for: a worker such as `sextant`, `owner`, or any program that sends reports
        caller: Name,
        #[command(flatten)]
        target: Target,
    },
    /// List the tokens that have been issued
    List(Target),
    /// Revoke one token, or all of one caller's
    Revoke {
        /// A token's id, or a caller's name
        which: Name,
        #[command(flatten)]
        target: Target,
    },
}

pub(super) async fn run(command: Command, out: &mut Output) -> anyhow::Result<()> {
    match command {
        Command::Issue { caller, target } => {
            let issued = target.connect_or_create().await?.call(&IssueToken { caller }).await?;
            out.print([&issued], || [issued.token.clone()])?;
        }
        Command::List(target) => {
            let tokens = target.connect().await?.call(&ListTokens {}).await?;
            out.print(&tokens, || table(&tokens))?;
        }
        Command::Revoke { which, target } => {
            let request = RevokeTokens { which };
            let revoked = target.connect().await?.call_if_known(&request).await?;
            let revoked = revoked.with_context(|| {
                format!(
                    "no token has the id or caller {}; `lugger token list` lists them",
                    request.which
                )
            })?;
            out.print(&revoked, || {
                revoked.iter().map(|token| format!("Revoked {}, of {}.", token.id, token.caller))
            })?;
        }
    }
    Ok(())
}

fn table(tokens: &[Token]) -> Vec<String> {
    if tokens.is_empty() {
        return vec!["No token has been issued. `lugger token issue CALLER` makes one.".into()];
    }
    let mut table = Table::headed(["ID", "CALLER", "ISSUED"]);
    for Token { id, caller, issued_at } in tokens {
        table.row([id, caller, &format!("{issued_at:.0}")]);
    }
    table.lines()
}
