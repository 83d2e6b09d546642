// Viewers of one group share their window, and on grids of one size their position and zoom.

const members = new Set();

/** `member` is {scene, group(), layout(), arrange(layout)}. Returns a function that unlinks it. */
export function link(member) {
  const { scene } = member;
  const sizes = ({ geometry }) => JSON.stringify(geometry.sizes);
  const peers = () =>
    [...members].filter(
      (m) => m !== member && m.scene.panes.length && m.group() === member.group(),
    );
  const alike = () => peers().filter((peer) => sizes(peer.scene) === sizes(scene));

  scene.on("window", () => peers().forEach((peer) => peer.scene.setWindow(scene.window)));
  scene.on("position", () => alike().forEach((peer) => peer.scene.moveTo(scene.position)));
  scene.on("camera", () => alike().forEach((peer) => peer.scene.setCameras(scene.cameras)));
  scene.on("layout", () => alike().forEach((peer) => peer.arrange(member.layout())));
  scene.on("opened", () => {
    const [peer] = alike();
    if (!peer) return;
    scene.moveTo(peer.scene.position);
    scene.setCameras(peer.scene.cameras);
    member.arrange(peer.layout());
  });
  members.add(member);
  return () => members.delete(member);
}
