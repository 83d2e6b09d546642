// Outlines on a 24 x 24 grid.

export const ICONS = {
  move: "M12 3v18M3 12h18M9 6l3-3 3 3M9 18l3 3 3-3M6 9l-3 3 3 3M18 9l3 3-3 3",
  regions: "M4 4h16v16H4zM4 11l6 1 3-8M10 12l4 3 6-4M14 15l-2 5",
  brush: "M20 4l-9 8 2 2 7-10zM9 14c-3 0-2 4-5 5 4 2 8 0 7-3z",
  eraser: "M4 15l9-10 7 6-7 8H8zM9 10l7 6M13 19h7",
  polygon: "M5 9l8-5 7 6-3 10-10-2zM4 8h2v2H4zM16 19h2v2h-2zM12 3h2v2h-2z",
  freehand: "M8 17C1 14 3 5 11 5s12 5 8 9-7 0-11 3c-2 2-1 4 1 4",
  levelSet: "M12 11v2M12 8a4 4 0 1 0 .1 0zM11 3c5-1 10 3 10 8s-3 10-9 10-9-4-9-8 3-9 8-10z",
  crop: "M7 3v14h14M3 7h14v14",
  undo: "M8 5L4 9l4 4M4 9h10a5 5 0 0 1 0 10h-3",
  redo: "M16 5l4 4-4 4M20 9H10a5 5 0 0 0 0 10h3",
  help: "M12 3a9 9 0 1 0 .1 0zM9.5 9.5a2.5 2.5 0 1 1 2.5 2.5v2M12 17v.1",
  eye: "M2 12c5-8 15-8 20 0-5 8-15 8-20 0zM12 10a2 2 0 1 0 .1 0z",
  target: "M12 6a6 6 0 1 0 .1 0zM12 2v6M12 16v6M2 12h6M16 12h6",
  add: "M12 5v14M5 12h14",
  remove: "M6 6l12 12M18 6L6 18",
};
