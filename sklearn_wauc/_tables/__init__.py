"""Reading the columns of a raw table, and encoding them as a matrix."""

from .columns import Column, Parsed, duration_text, from_objects
from .drift import drift_of
from .encoder import EMBEDDERS, TableEncoder, columns_for, columns_named_in, encode_few
from .encoder import kind_given_to, layout_of, read_for, refuse_other_units, schema_of
from .faults import Faults
from .frames import as_table, column_of, from_series, names_of, rows_of, with_columns
from .frames import with_text
from .identifiers import id_to_show, is_id_name, names_an_owner
from .kinds import guess_kind, has_pattern
from .leaks import find_leaks, telling_sizes
from .lookup import column_given, read_amounts
from .matching import column_attributes, matched
from .numbers import COMMA, EXACT_FLOATS, POINT, parse_number, unmarked
from .parts import CategoryIndex, Part
from .reader import checked_cells, learn_schema, read_cells, read_table, respelt
from .reader import truth_of
from .recognition import held_out_scores_of, remember_table
from .scale import check_scales
from .schema import CATEGORY, CHOICES, ColumnFormat, DATE, DROPPED, EMPTY, IDENTIFIER
from .schema import MIXED, NUMBER, Schema, Spelling, TEXT, VECTOR, with_settings
from .spelling import MISSING, find_columns, folded, loose_key, name_key, value_key
from .summary import size_profile, table_summary
from .text import count_words, only_ngrams, words_in
from .times import along, dates_in, event_dates, read_times, refuse_log_as_bags
from .times import refuse_short_dates, time_format_of, with_time
from .votes import NO_VOTES, VOTES, find_rules, present_rules, read_votes
from .votes import refuse_snorkels_coding, votes_in
from .zones import check_zone
