"""Choice between the divisions and towns that share a name, based on the corpus's other names."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from geolect.geography.divisions import Division, has_generic_term
from geolect.geography.gazetteer import Town, compute_division_populations, is_in_area
from geolect.text.names import fold_name

DOMINANCE_RATIO = 10  # population ratio to the runner-up that resolves an ambiguous name
SMALL_TOWN_POPULATION = 5_000
_LARGE_TOWN_POPULATION = 50_000
_MIN_DIVISION_COUNT = 5  # division names that outweigh the towns of other countries
_MIN_DIVISION_COVERAGE = 0.8  # share of a country's divisions that implies a list of divisions
_CITY_STATE_SHARE = 0.4  # a town with this share of its division's population stands for it


@dataclass(frozen=True)
class NameCandidates:
    """The divisions and towns called `name`. `is_qualified` is true for "Missouri, USA"."""

    name: str
    divisions: list[Division]
    towns: list[Town]
    is_qualified: bool = False
    is_in_state: bool = False

    def find_primary_towns(self, min_population: int = SMALL_TOWN_POPULATION) -> list[Town]:
        """Return the towns with `min_population` whose primary name is `name`."""
        key = fold_name(self.name)
        return [
            town
            for town in self.towns
            if town.population >= min_population and fold_name(town.name) == key
        ]

    def find_inner_towns(self, division: Division) -> list[Town]:
        """Return the towns in `division` that share its name, as Bern does."""
        country, admin1 = division
        towns = self.towns
        if admin1 == "" or country == "US":
            # Oklahoma City is not called Oklahoma, nor Mexico City Mexico. New York City is.
            towns = self.find_primary_towns() + [
                town for town in towns if town.name == "New York City"
            ]
        return [
            town
            for town in towns
            if town.population >= SMALL_TOWN_POPULATION
            and is_in_area(town, (country, admin1 or ""))
        ]

    def is_explicit_division(self) -> bool:
        """Return whether a generic term such as "Province" rules out the towns."""
        return has_generic_term(self.name) and not self.find_primary_towns()


@dataclass(frozen=True)
class CorpusEvidence:
    """Counts of the corpus's names by country.

    `division_counts` and `town_counts` count names that can only be a division or only a town.
    `name_counts` counts all names whose country is unambiguous. `division_countries` are the
    countries whose names are taken to be divisions.
    """

    division_counts: Counter[str]
    town_counts: Counter[str]
    name_counts: Counter[str]
    division_countries: set[str]


@dataclass(frozen=True)
class DivisionChoice:
    """A division, or the `towns` to select from, or neither if the name stays unresolved."""

    division: tuple[str, str] | None = None
    towns: Sequence[Town] = ()
    note: str | None = None


def collect_evidence(
    names: Sequence[NameCandidates], town_countries: Sequence[str | None]
) -> CorpusEvidence:
    """Count `names` by country. `town_countries` has the country of each name's best town."""
    division_counts, town_counts, name_counts = Counter[str](), Counter[str](), Counter[str]()
    named_divisions: set[Division] = set()
    for candidates, town_country in zip(names, town_countries, strict=True):
        countries = {country for country, _ in candidates.divisions}
        named_divisions.update(division for division in candidates.divisions if division[1])
        if not countries and town_country:
            town_counts[town_country] += 1
            name_counts[town_country] += 1
        elif len(countries) == 1 and all(admin1 != "" for _, admin1 in candidates.divisions):
            large_towns = candidates.find_primary_towns(_LARGE_TOWN_POPULATION)
            if all(town.country_code in countries for town in large_towns):
                name_counts.update(countries)
            if candidates.is_explicit_division() or not (
                large_towns or any(map(candidates.find_inner_towns, candidates.divisions))
            ):
                division_counts.update(countries)
    division_countries = {
        country
        for country, count in division_counts.items()
        if count > 2 * town_counts[country]
        and count >= min(_MIN_DIVISION_COUNT, town_counts.total())
    }
    for country, count in Counter(country for country, _ in named_divisions).items():
        if count >= max(_MIN_DIVISION_COUNT, DOMINANCE_RATIO * town_counts[country]):
            total = sum(area[0] == country for area in compute_division_populations()) - 1
            if count >= _MIN_DIVISION_COVERAGE * total and name_counts[country]:
                division_countries.add(country)
    return CorpusEvidence(division_counts, town_counts, name_counts, division_countries)


def choose_division(candidates: NameCandidates, evidence: CorpusEvidence) -> DivisionChoice:
    """Decide whether a name with at least one division means a division or a town."""
    listed_divisions = [
        division
        for division in candidates.divisions
        if division[0] in evidence.division_countries and division[1]
    ]
    if listed_divisions:
        return _select_division(listed_divisions, candidates, evidence)
    divisions = _drop_country_namesakes(candidates.divisions)
    if not candidates.is_explicit_division() and (
        choice := _choose_town(divisions, candidates, evidence)
    ):
        return choice
    return _select_division(divisions, candidates, evidence)


def _get_population(division: Division) -> int:
    return compute_division_populations().get(division, 0)


def _drop_country_namesakes(divisions: list[Division]) -> list[Division]:
    """Return `divisions` without those that are smaller than a country among them."""
    min_population = max((_get_population(area) for area in divisions if area[1] == ""), default=0)
    return [area for area in divisions if _get_population(area) >= min_population]


def _choose_town(
    divisions: list[Division], candidates: NameCandidates, evidence: CorpusEvidence
) -> DivisionChoice | None:
    """Return the choice if the name may mean a town, or None if it means one of `divisions`."""
    name_counts = evidence.name_counts
    max_name_count = max(name_counts[country] for country, _ in divisions)
    for division in divisions:
        country = division[0]
        foreign_population = max(
            (_get_population(area) for area in divisions if area[0] != country), default=0
        )
        for town in candidates.find_inner_towns(division):
            is_dominated = foreign_population > DOMINANCE_RATIO * town.population
            is_dominated &= not name_counts[country] or name_counts[country] < max_name_count
            if not is_dominated and not (country == "US" and candidates.is_qualified):
                is_certain = evidence.town_counts.total() > evidence.division_counts.total() or (
                    town.population >= _CITY_STATE_SHARE * _get_population(division)
                )
                note = "taken to be the town, not the region of this name"
                return DivisionChoice(towns=candidates.towns, note=None if is_certain else note)
    max_population = max(map(_get_population, divisions))
    if candidates.is_qualified and max_population:
        return None
    primary_towns = candidates.find_primary_towns()
    town_population = max((town.population for town in primary_towns), default=0)
    is_large = town_population >= _LARGE_TOWN_POPULATION
    # An alternate name counts for a city that is larger than the division, such as Köln or Roma.
    if (is_large and town_population >= max_population / 2) or any(
        town.population >= max(max_population, 2 * _LARGE_TOWN_POPULATION)
        for town in candidates.towns
    ):
        return DivisionChoice(towns=candidates.towns)
    is_country = any(admin1 == "" for _, admin1 in divisions)
    if not is_country and evidence.town_counts.total() > 2 * evidence.division_counts.total():
        local_towns = [
            town
            for town in primary_towns
            if evidence.town_counts[town.country_code] > max_name_count
        ]
        if local_towns or (is_large and not max_name_count):
            note = "taken to be the town, like the corpus's other places, not the region"
            return DivisionChoice(towns=local_towns or candidates.towns, note=note)
    if is_large and town_population * DOMINANCE_RATIO > max_population:
        return DivisionChoice(
            note="the name is both a region's and a city's; add its state or country"
        )
    return None


def _select_division(
    divisions: list[Division], candidates: NameCandidates, evidence: CorpusEvidence
) -> DivisionChoice:
    """Select one of `divisions`, by the countries of the other names and then by population."""
    max_name_count = max(evidence.name_counts[country] for country, _ in divisions)
    best, *others = sorted(
        (area for area in divisions if evidence.name_counts[area[0]] == max_name_count),
        key=_get_population,
        reverse=True,
    )
    if others and DOMINANCE_RATIO * _get_population(others[0]) > _get_population(best):
        countries = ", ".join(sorted({area[0] for area in (best, *others)}))
        return DivisionChoice(
            note=f"several regions have this name (in {countries}); give a country or coordinates"
        )
    country, admin1 = best
    if admin1 is None:
        return DivisionChoice(
            note="the name is a region's, which can't be located; give coordinates"
        )
    note = None
    has_namesake = candidates.find_inner_towns(best) or candidates.find_primary_towns(
        _LARGE_TOWN_POPULATION
    )
    if len(divisions) > 1 or (admin1 and len(candidates.divisions) > 1):
        note = f"taken to be the region in {country}; other regions have this name too"
    elif admin1 and not (candidates.is_explicit_division() or candidates.is_qualified):
        if has_namesake:
            note = f"taken to be the region in {country}, not the town of this name"
        elif evidence.town_counts.total() > evidence.town_counts[country] + max_name_count:
            note = f"taken to be the region in {country}; a village elsewhere may have this name"
    return DivisionChoice((country, admin1), note=note)
