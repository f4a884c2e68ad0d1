package orchard;

import static orchard.store.Scales.weigh;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import orchard.fruit.Apple;
import orchard.fruit.Fruit;
import orchard.fruit.Pear;
import orchard.fruit.Ripens;
import orchard.market.Sale;
import orchard.store.*;

public class Harvest {
  private final Basket<Apple> apples = Basket.builder().room(12).build();

  @Audited(by = "farmer", every = 7)
  int pick() {
    Supplier<Apple> usual = Apple::new;
    IntFunction<Apple> sized = Apple::new;
    try {
      apples.add(usual.get());
      apples.add(List.of(sized.apply(90), new Apple(200)));
    } catch (FullException full) {
      return full.room;
    }
    apples.all().forEach(apple -> apple.polish());
    return weigh(apples)
        + weigh(apples.top())
        + weigh(new Pear())
        + weigh(new Pear(), new Apple());
  }

  String label(Object thing) {
    if (thing instanceof Pear pear) {
      return pear.name();
    }
    var best = apples.top();
    switch (best.grade()) {
      case TABLE:
        return best.name();
      case JUICE:
        return Scales.show("juice");
      default:
        return apples.new Tag().name();
    }
  }

  static int wait(Ripens slowest, Fruit[] rest) {
    Ripens stone =
        new Ripens() {
          @Override
          public int daysLeft() {
            return SEASON_DAYS;
          }
        };
    return slowest.daysLeft()
        + rest[0].daysLeft()
        + ((Apple) rest[1]).daysLeft()
        + (stone.isRipe() ? 0 : 1);
  }

  public static void main(String[] arguments) {
    Harvest harvest = new Harvest();
    Supplier<Integer> picking = harvest::pick;
    Sale sale = new Sale(new Pear(), picking.get());
    System.out.println(harvest.label(sale.fruit()) + sale.receipt() + Scales.show(sale.total()));
    System.out.println(wait(new Pear(), new Fruit[] {new Pear(), new Apple()}) + Apple.class.getName());
  }
}
