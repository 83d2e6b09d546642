"""The shortest SimpleITK script for each command's job: ``python -m ... COMMAND``."""

import sys
from pathlib import Path

import SimpleITK as sitk


def info():
    image, measured = sitk.ReadImage("scan.nii.gz"), sitk.MinimumMaximumImageFilter()
    measured.Execute(image)
    print(image.GetSize(), image.GetSpacing(), measured.GetMinimum(), measured.GetMaximum())


def compare():
    from benchmarks.cohort_script import measures

    images = [sitk.ReadImage(f"raters/{rater}.nii.gz") for rater in (1, 2)]
    masks = (sitk.GetArrayFromImage(image) > 0 for image in images)
    print(measures(*masks, images[0].GetSpacing()[::-1]))


def consensus():
    from benchmarks.cohort_script import score_case

    Path("out").mkdir()
    print(score_case(Path("raters"), Path("out")))


def watershed():
    """One level of the hierarchy, by flooding."""
    sitk.ProcessObject.SetGlobalWarningDisplay(False)
    image = sitk.ReadImage("scan.nii.gz", sitk.sitkFloat32)
    edges = sitk.GradientMagnitude(sitk.GradientAnisotropicDiffusion(image, 0.12, 0.6, 1, 8))
    level = 0.05 * float(sitk.GetArrayViewFromImage(edges).max())
    Path("out").mkdir()
    sitk.WriteImage(sitk.MorphologicalWatershed(edges, level, False), "out/regions.nii.gz")


SCRIPTS = {script.__name__: script for script in (info, compare, consensus, watershed)}

if __name__ == "__main__":
    SCRIPTS[sys.argv[1]]()
