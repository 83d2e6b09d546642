"""Tell a file's format from its first bytes, since names often lie and DICOM files have none."""

import re
import zlib
from pathlib import Path

_HEAD = 1024
_MARKS = {
    "dicom": rb".{128}DICM|[\x02\x08]\0.\0.*1\.2\.840\.10008\.",  # old files have no preamble
    "nifti": rb"\x5c\x01\0\0|\0\0\x01\x5c|\x1c\x02\0\0|\0\0\x02\x1c",  # the header's size
    "nrrd": rb"NRRD000\d",
    "metaimage": rb"([^\0]*\n)?\s*NDims\s*=",
    "picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "tiff": rb"II[*+]\0|MM\0[*+]",
    "npy": rb"\x93NUMPY",
    "netcdf": rb"\x89HDF|CDF[\x01\x02]",
    "zip": rb"PK\x03\x04|PK\x05\x06",
}
_DATA_FILE = re.compile(r"\.(z?raw|img)(\.gz)?$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(xlsx|docx|pptx|od[stp]|jar)$", re.IGNORECASE)  # zip archives too

ENDING = re.compile(
    r"\.(?:(?:nii|hdr)(?:\.gz)?|(?:seg\.)?(?:nrrd|nhdr)|mh[ad]|(?:ome\.)?tiff?|png|bmp|jpe?g|gif|npy"
    r"|nc|dcm|ima|zip)$",
    re.IGNORECASE,
)
"""The end of a name that was meant as an image's."""

DICOM_ENDINGS = (".dcm", ".ima")
DETACHED_HEADERS = (".hdr", ".mhd", ".nhdr")

FORMATS = "NIfTI, NRRD, MetaImage, DICOM, TIFF, PNG, JPEG, BMP, GIF, .npy, netCDF and zip"


def detect(path: Path) -> str | None:
    """The name of the format's module, or ``"zip"``; None for any other file."""
    with path.open("rb") as file:
        head = file.read(_HEAD)
    marks = _MARKS
    if _DATA_FILE.search(path.name):  # bare voxels may begin like anything
        marks = {"dicom": rb".{128}DICM"}
    elif _DOCUMENT.search(path.name):
        return None
    elif head.startswith(b"\x1f\x8b"):
        marks = {"nifti": _MARKS["nifti"]}
        try:
            head = zlib.decompressobj(wbits=31).decompress(head, 4)
        except zlib.error:
            return None
    return next((name for name, mark in marks.items() if re.match(mark, head, re.DOTALL)), None)


def header_of(path: Path) -> Path | None:
    """The header beside a file of bare voxels, such as the .hdr of an .img."""
    stem = _DATA_FILE.sub("", path.name)
    headers = (path.with_name(stem + end) for end in (*DETACHED_HEADERS, ".hdr.gz"))
    return next(filter(Path.is_file, headers), None) if stem != path.name else None
