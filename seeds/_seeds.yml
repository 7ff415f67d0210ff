# The scripts in scripts/ generate these seeds. CREDITS.md lists their sources.
seeds:
  - name: german_towns
    description: >
      A row per German town: its NUTS2 region of 2021, and the first of Lameli's (2013) areas that
      it lies in. A place takes the labels of the nearest town.
    config:
      column_types: {name: varchar, latitude: double, longitude: double, nuts2_code: varchar, lameli_area: varchar, is_in_overlap: boolean}
  - name: nuts2_divisions
    description: A row per Austrian state and Swiss canton, by GeoNames code, with its NUTS2 region.
  - name: city_districts
    description: GeoNames ids of parts of cities and of former towns. Coordinates don't snap to them.
    config:
      column_types: {geoname_id: integer}
  - name: country_domains
    description: A row per country-code top-level domain. `is_geographic` is false for those mostly used generically.
    config:
      column_types: {domain: varchar, country_code: varchar, is_geographic: boolean}
  - name: platform_domains
    description: Domains of social networks and link shorteners, which do not identify a text's author.
  - name: countries
    description: A row per country, with the one of Dunn's sixteen world regions that it belongs to.
    config:
      column_types: {country_code: varchar, name: varchar, world_region: varchar}
  - name: country_figures
    description: A row per country and indicator (population, gdp_per_head, internet_share), for its latest year.
    config:
      column_types: {country_code: varchar, indicator: varchar, year: integer, value: double}
