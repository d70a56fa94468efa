"""What each clue is worth, for each tie. scripts/fit_discussion.py writes this file.

Fitted on logs of #ubuntu from "A Large-Scale Corpus for Conversation Disentanglement" by Jonathan
K. Kummerfeld and others (ACL 2019), whose annotators marked the discussions. The corpus is at
https://github.com/jkkummerfeld/irc-disentanglement, under CC BY 4.0.
"""

# The columns: own, to_them, by_partner, to_partner, loose.
BY_CLUE = {
    "constant": (2.39, 3.48, 1.29, 1.59, -0.64),
    "distance": (-0.98, -0.83, -0.98, 0.1, 0.44),
    "their_lines_since": (-0.68, -1.67, -0.58, -1.75, -1.25),
    "their_longest_pause_since": (-0.17, -0.1, -0.31, -1.24, -1.52),
    "after_their_last": (0.0, -1.42, -0.62, -1.16, -0.34),
    "speakers_pause_before": (0.25, 0.25, 0.32, 0.11, 0.01),
    "speakers_lines_before": (-0.05, 0.02, -0.14, 0.03, -0.07),
    "unaddressed": (1.06, 0.0, 0.15, 0.0, 0.94),
    "question": (0.57, 0.2, 0.46, 0.02, 0.13),
    "length": (0.24, 0.08, 0.15, 0.03, -0.13),
    "length_as_opening": (0.64, 0.0, 0.44, 0.0, 0.23),
    "words_of_the_request": (0.63, 0.96, 2.29, 1.67, 3.2),
    "words_of_their_last_lines": (0.12, 0.52, 1.25, 0.81, 2.3),
    "partners_share": (1.02, 1.72, 1.89, 1.27, 0.69),
    "partner_is_latest": (0.07, 0.1, 0.53, 0.71, 1.13),
    "partner_is_named": (0.68, 0.77, 1.09, 1.31, 1.53),
    "people_partner_addresses": (0.08, -0.05, -0.09, -0.64, 0.16),
    "people_they_address": (-0.33, -0.46, 0.01, 0.24, 0.27),
    "goes_on_to_them": (0.17, 0.0, 0.09, 0.0, 0.57),
    "goes_on_to_another": (-0.54, 0.0, -0.03, 0.0, 0.03),
    "drew_them_in": (0.9, 0.75, 0.26, -0.01, 1.5),
}
