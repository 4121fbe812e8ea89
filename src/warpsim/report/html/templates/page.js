function select(line, clicked) {
  for (const pane of document.querySelectorAll(".pane")) {
    const rows = [...pane.querySelectorAll("[data-line]")];
    const chosen = rows.filter((row) => row.classList.toggle("chosen", line !== "" && row.dataset.line === line));
    if (chosen.length && !pane.contains(clicked)) {
      const weight = (row) => parseFloat(row.cells[1].textContent) + (row.querySelector("mark") ? 100 : 0);
      const hottest = chosen.reduce((best, row) => (weight(row) > weight(best) ? row : best));
      pane.scrollTop += hottest.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
    }
  }
}

document.querySelector(".panes").addEventListener("click", ({ target }) => {
  select(target.closest("[data-line]")?.dataset.line ?? "", target);
});
select(document.getElementById("blamed").value, null);

document.getElementById("zoom")?.addEventListener("input", ({ target }) => {
  const stretch = document.getElementById("stretch");
  const scroller = stretch.parentElement;
  const middle = (scroller.scrollLeft + scroller.clientWidth / 2) / stretch.clientWidth;
  stretch.style.width = `${100 * 2 ** target.value}%`;
  scroller.scrollLeft = middle * stretch.clientWidth - scroller.clientWidth / 2;
});
