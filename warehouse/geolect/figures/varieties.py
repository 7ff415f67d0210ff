"""Figures of grammars and varieties."""

import altair as alt

from geolect.figures.charts import draw_bar_chart, draw_line_chart, encode_category_color
from geolect.study.queries import Study


def draw_compression_chart(study: Study, language: str) -> alt.Chart:
    """Plot both grammars' compression on each held-out fold."""
    rows = study.query_rows(
        "select fold, grammar, compression from grammar_scores where language = $1", language
    )
    y = alt.Y("compression:Q", title="Compression (lower is better)", scale=alt.Scale(zero=False))
    x = alt.X("fold:O", title="Held-out set", axis=alt.Axis(labelAngle=0))
    return draw_line_chart(rows, x, y, encode_category_color("grammar:N")).properties(
        title="How much the grammars compress new text"
    )


def draw_score_chart(
    study: Study, language: str, registers: tuple[str, str] = ("all", "all")
) -> alt.LayerChart:
    """Plot the macro F1 of each feature set, with a line at chance level."""
    query = """
        select *, 1 / variety_count as chance from variety_scores
        where language = $1 and train_register = $2 and test_register = $3 order by macro_f1 desc
    """
    rows = study.query_rows(query, language, *registers)
    scores = draw_bar_chart(
        rows,
        "features",
        alt.X(
            "macro_f1:Q",
            title="Macro F1 (the dashed line is chance)",
            scale=alt.Scale(domain=[0, 1]),
        ),
    )
    labels = scores.mark_text(align="left", dx=4).encode(text=alt.Text("macro_f1:Q", format=".2f"))
    chance = alt.Chart(rows[:1]).mark_rule(strokeDash=[4, 3]).encode(x="chance:Q")
    layers, title = [scores, labels, chance], "How well each feature set tells the varieties apart"
    if rows.macro_f1_without_names.notna().any():
        layers.append(
            scores.mark_tick(color="black", thickness=2).encode(x="macro_f1_without_names:Q")
        )
        title += " (ticks: without names)"
    return alt.layer(*layers).properties(title=title)  # type: ignore[return-value]


def draw_confusion_matrix(
    study: Study, language: str, features: str, registers: tuple[str, str] = ("all", "all")
) -> alt.LayerChart:
    """Draw the confusion matrix of true against predicted varieties."""
    query = """
        select variety, predicted_variety, sample_count,
            sample_count / sum(sample_count) over (partition by variety) as share
        from variety_confusion
        where language = $1 and features = $2 and train_register = $3 and test_register = $4
            and sample_count > 0
    """
    base = alt.Chart(study.query_rows(query, language, features, *registers)).encode(
        alt.X("predicted_variety:N", title="Taken for"), alt.Y("variety:N", title="Variety")
    )
    color = alt.Color(
        "share:Q",
        title="Share of its samples",
        scale=alt.Scale(scheme="blues", domain=[0, 1]),
        legend=alt.Legend(format="%"),
    )
    text_color = alt.condition("datum.share > 0.55", alt.value("white"), alt.value("black"))
    layers = [
        base.mark_rect().encode(color=color),
        base.mark_text().encode(text="sample_count:Q", color=text_color),
    ]
    return alt.LayerChart(layer=layers).properties(
        title=f"Confusion ({features})", width=alt.Step(48), height=alt.Step(40)
    )


def draw_unmasking_chart(study: Study) -> alt.Chart:
    """Plot each language's macro F1 as its highest-weighted constructions are removed."""
    y = alt.Y("macro_f1:Q", title="Macro F1", scale=alt.Scale(domain=[0, 1]))
    chart = draw_line_chart(
        study.query_rows("from unmasking"),
        alt.X("round:Q", title="Round"),
        y,
        encode_category_color("language:N"),
    )
    return chart.properties(title="Unmasking the association grammar")
