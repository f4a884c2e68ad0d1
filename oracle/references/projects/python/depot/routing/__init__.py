from .planner import Route as Round
from .stops import *
