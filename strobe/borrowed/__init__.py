"""What guests borrow from CPython: decimals, dates and time zones, which are data on the guest's heap."""
