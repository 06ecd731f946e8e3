"""A floor that needs no training set."""

# Written once, and never tuned on any references.
NORMAL_REPORT = (
    "The heart size and mediastinal contours are normal. The lungs are clear. "
    "There is no pleural effusion or pneumothorax. No acute bony abnormality is seen."
)
