"""From gross pay to the payslip."""
