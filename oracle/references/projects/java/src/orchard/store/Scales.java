package orchard.store;

import orchard.fruit.*;

public final class Scales {
  public static final int TARE = 400;

  private Scales() {}

  public static int weigh(Fruit fruit) {
    return fruit.getGrams();
  }

  public static int weigh(Apple apple) {
    return apple.polish().getGrams();
  }

  /** {@link #TARE} plus {@link #weigh(Fruit)} of each. */
  public static int weigh(Basket<?> basket) {
    return TARE + basket.all().stream().mapToInt(Fruit::getGrams).sum();
  }

  public static int weigh(Fruit first, Fruit... rest) {
    int total = weigh(first);
    for (Fruit next : rest) {
      total += weigh(next);
    }
    return total;
  }

  public static String show(int grams) {
    return show((long) grams);
  }

  public static String show(long grams) {
    return show(grams + " g");
  }

  public static String show(String text) {
    return "show(" + text + ")";
  }
}
