// Signs in with the token after the `#` of the printed link, which no server or log ever sees.

const form = /** @type {HTMLFormElement} */ (document.getElementById("sign-in"));
const field = /** @type {HTMLInputElement} */ (document.getElementById("token"));

function signIn() {
  const token = location.hash.slice(1);
  // The link that skips to the content has a fragment too.
  if (!token || document.getElementById(token)) return;
  history.replaceState(null, "", location.pathname + location.search);
  field.value = token;
  form.submit();
}

addEventListener("hashchange", signIn);
signIn();
