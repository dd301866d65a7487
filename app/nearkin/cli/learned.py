"""What a build learned about a desk's decisions, in words."""

from collections.abc import Iterator

from nearkin.cli.terminal import counted
from nearkin.schemas.builds import BuildInfo


def lines(build: BuildInfo) -> Iterator[str]:
    for key, report in build.predictions.items():
        if not report.documents:
            yield f"  {key}: no document has this metadata key, so it was not trained"
            continue
        yield f"  {key}: {counted(report.values, 'value')} in {counted(report.documents, 'document')}"
        if report.accuracy is None:
            yield "    too few documents to measure the accuracy"
            continue
        yield f"    right for {report.accuracy:.1%} of {report.held_out:,} held-out documents"
        if report.threshold is None:
            yield "    no threshold reached 95% precision, so show it as a suggestion"
        else:
            yield f"    {report.automatic_share:.0%} can be routed at 95% precision, at threshold {report.threshold}"
    if fitted := build.duplicates:
        yield f"  duplicates: fitted to {fitted.links:,} marked ones; {fitted.found:.0%} had the original in the top 3"
