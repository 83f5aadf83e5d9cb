"""The rule list as a Markdown table, with the gains table and the summary."""

from id3gen.emit.documents.condition_views import star_note
from id3gen.emit.documents.context import context, listing
from id3gen.emit.documents.figures import training_figures
from id3gen.emit.documents.summary import heading, legend
from id3gen.emit.formats import RunFacts
from id3gen.emit.templates import render
from id3gen.model import RuleList
from id3gen.options import EmitOptions


def markdown(model: RuleList, options: EmitOptions, run: RunFacts) -> str:
    variables = context(model, options.sort, starred=True)
    clauses, whole = listing(model, variables, options)
    note = star_note(test for clause in clauses for test in clause.conditions)
    variables["heading"] = heading(model, whole=whole) + note
    figures = training_figures(model, variables["rules"])
    return render(
        "rules.md.j2",
        **variables,
        listed=clauses,
        figures=figures,
        legend=legend(model),
        notes=run.notes,
    )
