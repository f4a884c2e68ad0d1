package orchard.market;

/** A brand of till, and no relation of {@link orchard.fruit.Apple}. */
class Apple {
  String name() {
    return "till";
  }
}
