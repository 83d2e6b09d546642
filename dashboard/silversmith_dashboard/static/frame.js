// The parts of templates/page.html that need no server.

const YEAR_SECONDS = 365 * 24 * 60 * 60;

document.querySelector("#theme").onclick = ({ currentTarget }) => {
  document.cookie = `${currentTarget.dataset.cookie}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
  location.reload();
};

document.querySelector("#dismiss").onclick = () => document.querySelector("#question").close();

// A page restored by the back button has lost its connection.
addEventListener("pageshow", (event) => event.persisted && location.reload());
