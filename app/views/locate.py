import streamlit as st
from widgets import (
    get_sample_text,
    load_model,
    render_figure,
    render_query,
    render_text_form,
    start_page,
)

from geolect.figures import words
from geolect.geolocation.geolocator import load_geolocator

study = start_page(
    "Locate",
    "Paste a text. Larger, darker circles are likelier places. The cross is the best answer, and a "
    "dashed circle holds the truth four times in five.",
    "geolocation",
)
help_text = "It starts with a text of the corpus, which the model has seen."
text = render_text_form("Text", get_sample_text(study, 40), "text", "Locate", help=help_text)
model = load_model(load_geolocator, study)
prediction = model.locate([text])
if prediction.status[0] == "located":
    certainty = (
        f"with a probability of {prediction.probability[0]:.0%}"
        if model.are_countries
        else f"within {prediction.radius_km[0]:,.0f} km"
    )
    st.text(f"Best answer: {prediction.place[0]}, {certainty}")
    probabilities, weights = model.explain(text)
    render_figure(
        study, "locate_probabilities", words.draw_probability_map(study, probabilities, prediction)
    )
    render_figure(study, "locate_word_weights", words.draw_weight_chart(weights))
else:
    st.text("This text is empty or unlike the corpus, so it can't be located.")

st.subheader("How well it does on text that it has not seen")
render_query(study, "geolocation_scores", "from geolocation_scores order by median_km")
