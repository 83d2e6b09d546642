"""One reference from several raters' masks: STAPLE, voting and leave-one-out."""
