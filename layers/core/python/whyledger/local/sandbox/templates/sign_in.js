// Trades the web page's token for a pass to one page of the sandbox, and goes there.
const here = new URL(location.href);
const isSecondTry = here.searchParams.has("again");
here.searchParams.delete("again");
history.replaceState(null, "", here);

const token = localStorage.getItem("whyledger.token");
const headers = { Authorization: `Bearer ${token}` };
const answer = token && (await fetch(here, { method: "POST", headers }));
if (answer?.ok) {
  location.replace((await answer.json()).url + here.hash);
} else if (isSecondTry) {
  document.querySelector("main").hidden = false;
} else {
  // The page has two names, and a browser keeps a sign-in for each.
  here.hostname = here.hostname === "localhost" ? "127.0.0.1" : "localhost";
  here.searchParams.set("again", "");
  location.replace(here);
}
