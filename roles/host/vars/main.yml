---
# Values for `become`, once the survey has run. A play that already escalates goes on doing so.
__host_become_for_owner: "{{ __host_settings['become'] or __host_survey['become'] }}"
__host_become_for_root: "{{ __host_settings['become'] or not __host_survey['is_root'] }}"
