"""DICOM images and segmentations. Only pixels and geometry are read, never identifiers."""
