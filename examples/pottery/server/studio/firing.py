from studio.models import Charge, Kiln, Piece


def start(firing):
    Kiln.objects.get(pk=firing.kiln_id, archived=False)
    load(firing)


def load(firing):
    pieces = Piece.objects.filter(firing=firing)
    pieces.update(fired=True)
    for piece in pieces:
        charge_for(piece)


def charge_for(piece):
    Charge.objects.create(piece=piece)
