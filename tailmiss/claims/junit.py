"""A report as JUnit XML."""

from __future__ import annotations

from xml.etree import ElementTree

from tailmiss._text import printable
from tailmiss.claims.outcome import Report


def to_junit(report: Report) -> str:
    suites = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        suites,
        "testsuite",
        name="tailmiss verify",
        tests=str(len(report.results)),
        failures=str(sum(result.verdict != "holds" for result in report)),
        errors="0",
        skipped="0",
        time=f"{sum(result.seconds for result in report):.3f}",
    )
    ElementTree.SubElement(ElementTree.SubElement(suite, "properties"), "property", name="seed", value=str(report.seed))
    for result in report:
        name = printable(f"{result.claim.id}: {result.claim.title}")
        case = ElementTree.SubElement(suite, "testcase", classname="claims", name=name, time=f"{result.seconds:.3f}")
        if result.problems:
            failure = ElementTree.SubElement(
                case, "failure", type=result.verdict, message=printable(result.problems[0])
            )
            failure.text = "\n".join(map(printable, result.problems))
        lines = [f"{o.verdict} [{o.evidence}] {o.name}: {o.detail}" for o in result.outcomes]
        lines.append(f"false twin ({result.claim.twin.description}): {result.twin_verdict}")
        ElementTree.SubElement(case, "system-out").text = "\n".join(map(printable, lines))
    ElementTree.indent(suites)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(suites, encoding="unicode") + "\n"
