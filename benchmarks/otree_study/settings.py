"""Settings of the oTree project that the benchmarks copy to a temporary folder and serve on loopback."""

import secrets

SESSION_CONFIGS = [{"name": "recidivism", "app_sequence": ["recidivism"], "num_demo_participants": 1}]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1.0, "participation_fee": 1.0, "own_groups": True}
LANGUAGE_CODE = "en"
USE_POINTS = False
ADMIN_USERNAME = "admin"
SECRET_KEY = secrets.token_hex()
