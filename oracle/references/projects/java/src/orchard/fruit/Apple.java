package orchard.fruit;

public class Apple extends Fruit {
  public Apple() {
    age = 10;
  }

  public Apple(int grams) {
    super(grams);
  }

  @Override
  public String name() {
    return "Apple";
  }

  @Override
  public int daysLeft() {
    return super.daysLeft() / 2;
  }

  public Apple polish() {
    setGrams(getGrams() - 1);
    return this;
  }
}
