"""DICOM files made up for tests, full of identifiers that must not travel."""

import numpy as np
from pydicom import Dataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, generate_uid

AXIAL = (1, 0, 0, 0, 1, 0)
IDENTIFIERS = {
    "PatientName": "Zyxwvut^Testpatient",
    "PatientID": "ID-987654321",
    "PatientBirthDate": "19310203",
    "InstitutionName": "Nowhere Testing Hospital",
    "AccessionNumber": "ACC555444333",
    "SeriesDescription": "Follow-up of Zyxwvut",
    "StudyInstanceUID": "1.2.3.4.999888777",
}


def dataset(pixels, *, colour=False, **elements):
    """One file's content. A first axis beyond rows, columns and colour holds frames."""
    made = Dataset()
    made.set_pixel_data(np.asarray(pixels), "RGB" if colour else "MONOCHROME2", 8 * pixels.itemsize)
    made.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    defaults = {
        "SOPClassUID": CTImageStorage,
        "SOPInstanceUID": generate_uid(),
        "SeriesInstanceUID": "1.2.3.4.1",
        "SeriesNumber": 1,
        "InstanceNumber": 1,
        "Modality": "CT",
        "PixelSpacing": [0.5, 0.5],
    }
    made.update(IDENTIFIERS | defaults | elements)
    return made


def save(made, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    made.save_as(path, enforce_file_format=True)
    return path


def write_series(folder, planes, *, heights, orientation=AXIAL, each=None, prefix="IM", **elements):
    """A file without an ending for each plane, at its height along the normal.

    `each` maps keywords to a value for each file.
    """
    normal = np.cross(orientation[:3], orientation[3:])
    for index, (plane, height) in enumerate(zip(planes, heights, strict=True)):
        placed = {
            "ImageOrientationPatient": [round(float(cosine), 8) for cosine in orientation],
            "ImagePositionPatient": (np.add([10, 20, 30], normal * height)).round(6).tolist(),
        }
        own = {keyword: values[index] for keyword, values in (each or {}).items()}
        save(dataset(plane, **placed | elements | own), folder / f"{prefix}{index}")
    return folder
