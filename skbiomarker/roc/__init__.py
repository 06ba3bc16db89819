"""ROC analysis of one continuous marker."""
