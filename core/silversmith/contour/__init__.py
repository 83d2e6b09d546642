"""Sub-voxel outlines: polygons in 2D, triangle meshes in 3D, and series of either in time."""
