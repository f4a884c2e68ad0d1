ROOT_URLCONF = "config.urls"
INSTALLED_APPS = ["rest_framework", "studio"]
