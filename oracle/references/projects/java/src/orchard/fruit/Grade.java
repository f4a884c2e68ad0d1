package orchard.fruit;

public enum Grade {
  TABLE(3),
  JUICE(1);

  private final int price;

  Grade(int price) {
    this.price = price;
  }

  public int priceOf(Fruit fruit) {
    return price * fruit.getGrams();
  }
}
