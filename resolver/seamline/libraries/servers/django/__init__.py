"""Django's URL configuration and views, with the REST framework, Ninja and Channels."""
