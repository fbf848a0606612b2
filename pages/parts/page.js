// What every page needs of the browser. Each drawing of a page brings this script; it acts once.

// Streamlit adds a history entry for each value written to the address, and may write the next
// page's values before it leaves this one. With this, Back returns to a page as it was left.
function keepOneHistoryEntryPerPage() {
  let addressAtInput = null;
  for (const input of ["pointerdown", "keydown"]) {
    addEventListener(input, () => (addressAtInput = location.href), true);
  }
  addEventListener("popstate", () => (addressAtInput = null));
  history.pushState = (state, title, address) => {
    if (addressAtInput && new URL(address, location).pathname !== location.pathname) {
      history.replaceState(state, title, addressAtInput);
      History.prototype.pushState.call(history, state, title, address);
      addressAtInput = null;
    } else {
      history.replaceState(state, title, address);
    }
  };
}

// After a click on an action (widgets/actions.py), another button may move under the pointer.
function dropSecondClickOnActions() {
  let firstWasAction = false;
  const drop = (event) => {
    if (event.detail === 1) {
      firstWasAction = Boolean(event.target.closest('[class*="st-key-action-"]'));
    } else if (event.detail && firstWasAction) {
      event.preventDefault();
      event.stopImmediatePropagation();
    }
  };
  addEventListener("click", drop, true);
}

// The server closes the connection of a revoked link, which Streamlit takes for a network fault.
// Loading the page again shows the server's reason, and takes the results off the screen.
function reloadOnceRefused() {
  const check = async () => {
    const answer = await fetch(location.pathname, { method: "HEAD", cache: "no-store" }).catch(() => null);
    if (answer?.status === 403) location.reload();
  };
  const app = document.querySelector("[data-test-connection-state]");
  new MutationObserver(check).observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// Streamlit's scripts for charts, tables and controls take half a second: spend it before the click.
function loadLazyModules() {
  const streamlit = document.querySelector('script[type="module"][src]').src;
  for (const name of document.getElementById("page-script").dataset.modules.split(" ")) {
    import(new URL(name, streamlit));
  }
}

if (!Object.hasOwn(history, "pushState")) {
  keepOneHistoryEntryPerPage();
  dropSecondClickOnActions();
  reloadOnceRefused();
  loadLazyModules();
}
