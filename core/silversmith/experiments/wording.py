"""The methods paragraph, ready to be adapted for a paper."""

from importlib.metadata import version

from silversmith.experiments.images import Images, SilverImages
from silversmith.experiments.plan import Plan, Segmenter, shown
from silversmith.experiments.settings import FACTORS, METRIC
from silversmith.experiments.trials import Trials
from silversmith.phrases import counted

GROUPS = {"source": "source scan", "shape": "shape", "case": "image"}
"""What can be held out, in words."""


def methods_paragraph(trials: Trials) -> str:
    plan = trials.plan
    sentences = [
        f"Segmenters were evaluated with Silversmith {version('silversmith')} on "
        + _images(plan.images),
        f"All settings saw the same images: {'; '.join(map(_segmenter, plan.segmenters))}.",
        str(plan.start),
        str(plan.failure),
        f"Settings were ranked by mean {METRIC.options[plan.metric]} over all images, in which a "
        "failure keeps its score and counts as 0 if it gave no mask.",
    ]
    if held := trials.held_out_by:
        sentences.append(
            f"The choice was scored by leaving out one {GROUPS[held]} at a time, and settings "
            f"within {plan.margin:g} of the best count as near-equal."
        )
    sentences.append(
        "Intervals are 95% t intervals from a jackknife over source scans and shapes. Contour "
        "distances run from each outline's vertices to the other outline, in both directions."
    )
    if plan.robustness:
        factors = (
            f"{FACTORS[name].label.lower()} ({', '.join(map(shown, values))})"
            for name, values in plan.robustness.items()
        )
        sentences.append(f"The best settings were run again while varying {', '.join(factors)}.")
    return " ".join(sentences)


def _images(images: Images) -> str:
    if not isinstance(images, SilverImages):
        return f"{counted(images.count, 'real image')} with reference masks (seed {images.seed})."
    options, scans = images.resolved_options, {item.source for item in images.library.items}
    model = "profile model" if options.model == "profile" else "two-tissue model of Lehmann et al."
    details = [
        f"{name} = {value:.3g}" if isinstance(value, float) else f"{name} = {value}"
        for name, value in vars(options).items()
        if name != "model" and options.applies(name)
    ]
    sentence = (
        f"{counted(images.count, 'silver standard')}: synthetic images of "
        f"{counted(len(images.shapes), 'known shape')}, with tissue from "
        f"{counted(len(scans), 'real scan')}{' mixed' if images.mix_sources else ''} "
        f"({model}; {', '.join(details)}; seed {images.seed})."
    )
    if move := images.placement:
        sentence += (
            f" Shapes were shifted by up to {move.shift:g} px, turned by up to {move.rotation:g}°, "
            f"scaled by {move.scale_min:g} to {move.scale_max:g}"
            f"{f' and warped by {move.deformation:g} of their radius' if move.deformation else ''}."
        )
    return sentence


def _segmenter(segmenter: Segmenter) -> str:
    listed = {name: ", ".join(map(shown, each)) for name, each in segmenter.grid.items()}
    values = (
        f"{name} ∈ {{{each}}}" if name in segmenter.swept else f"{name} = {each}"
        for name, each in listed.items()
    )
    return f"{segmenter.name} ({', '.join(values) or 'default settings'})"


def extent(plan: Plan) -> str:
    """Say how much a plan runs."""
    images, settings = plan.images, counted(len(plan.variants), "setting")
    sources = len({images.origin(index).source for index in range(images.count)})
    kind = "silver standard" if isinstance(images, SilverImages) else "real image"
    varied = f", {counted(len(plan.conditions) - 1, 'robustness point')}" * bool(plan.robustness)
    return (
        f"{counted(images.count, kind)} from {counted(sources, 'source')}, {settings}{varied}: "
        f"{counted(plan.size, 'trial')}."
    )
