// Keeps the view across a reload of the tab: position, zoom, window, depth and choices.
// A segmentation that is new to the tab opens at its first structure.

export function rememberView(desk, signal) {
  const { scene, setup } = desk;
  const key = `silversmith editor ${setup.memory}`;
  const kept = JSON.parse(sessionStorage.getItem(key));
  if (kept) {
    Object.assign(desk, {
      choices: { ...desk.choices, ...kept.choices, sliding: false },
      cut: kept.cut,
    });
    scene.moveTo(kept.position);
    scene.setCameras(kept.cameras);
    scene.setWindow(kept.window);
  } else {
    const find = () => desk.structure?.empty === false && desk.goTo(desk.structure.name);
    scene.addEventListener("state", find, { once: true });
  }
  const keep = () => {
    const { position, cameras, window } = scene;
    const view = { position, cameras, window, choices: desk.choices, cut: desk.cut };
    sessionStorage.setItem(key, JSON.stringify(view));
  };
  addEventListener("pagehide", keep, { signal });
  signal.addEventListener("abort", keep);
}
