package orchard.market;

import static orchard.fruit.Grade.JUICE;
import static orchard.store.Scales.*;

import orchard.fruit.Fruit;

public record Sale(Fruit fruit, int count) {
  public int total() {
    return JUICE.priceOf(fruit) * count;
  }

  public String receipt() {
    Apple till = new Apple();
    return till.name()
        + fruit().name()
        + show(weigh(fruit) + TARE);
  }
}
