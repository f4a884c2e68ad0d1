from rest_framework.test import APITestCase


class FiringTests(APITestCase):
    def test_an_unknown_firing_cannot_start(self):
        assert self.client.post("/api/firings/0/start/").status_code == 404
