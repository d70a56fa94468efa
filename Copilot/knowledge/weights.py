"""What each clue is worth, for each tie. scripts/fit_discussion.py writes this file.

Fitted on logs of #ubuntu from "A Large-Scale Corpus for Conversation Disentanglement" by Jonathan
K. Kummerfeld and others (ACL 2019), whose annotators marked the discussions. The corpus is at
https://github.com/jkkummerfeld/irc-disentanglement, under CC BY 4.0.
"""

# The columns: own, to_them, by_partner, to_partner, loose.
BY_CLUE = {
    "constant": (2.24, 3.36, 1.17, 1.66, -0.79),
    "distance": (-1.02, -0.81, -1.0, 0.11, 0.37),
    "their_lines_since": (-0.63, -1.7, -0.55, -1.74, -1.11),
    "their_longest_pause_since": (-0.13, -0.14, -0.29, -1.28, -1.43),
    "after_their_last": (0.0, -1.45, -0.58, -1.16, -0.23),
    "speakers_pause_before": (0.26, 0.26, 0.32, 0.13, 0.01),
    "speakers_lines_before": (-0.01, 0.03, -0.12, 0.05, -0.08),
    "unaddressed": (1.17, 0.0, 0.2, 0.0, 0.84),
    "question": (0.57, 0.21, 0.49, 0.02, 0.13),
    "length": (0.24, 0.1, 0.16, 0.03, -0.11),
    "length_as_opening": (0.65, 0.0, 0.45, 0.0, 0.24),
    "words_of_the_request": (0.69, 1.07, 2.78, 1.87, 3.69),
    "words_of_their_last_lines": (0.13, 0.54, 1.4, 0.98, 2.99),
    "partners_share": (0.97, 1.72, 1.94, 1.31, 0.68),
    "partner_is_latest": (0.11, 0.1, 0.53, 0.69, 1.0),
    "partner_is_named": (0.69, 0.8, 1.11, 1.32, 1.4),
    "people_partner_addresses": (0.13, 0.02, -0.07, -0.67, 0.15),
    "people_they_address": (-0.34, -0.41, 0.0, 0.21, 0.28),
    "goes_on_to_them": (0.04, 0.0, 0.06, 0.0, 0.61),
    "goes_on_to_another": (-0.69, 0.0, -0.1, 0.0, 0.09),
    "drew_them_in": (0.97, 0.72, 0.27, -0.08, 1.39),
}
