"""What a run stores: its tables and receipts, and opening and comparing runs of any release."""
