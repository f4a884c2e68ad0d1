package orchard.store;

import java.util.ArrayList;
import java.util.List;
import orchard.fruit.Fruit;

@Audited(by = "packer")
public class Basket<T extends Fruit> {
  private final List<T> contents = new ArrayList<>();
  private final int room;

  private Basket(Builder builder) {
    room = builder.room;
  }

  public static Builder builder() {
    return new Builder();
  }

  /**
   * Adds one; {@link #add(List)} adds many.
   *
   * @throws FullException when there is no room
   */
  public void add(T fruit) throws FullException {
    if (contents.size() == room) {
      throw new FullException(room);
    }
    contents.add(fruit);
  }

  /** @see #add(Fruit) */
  public void add(List<T> many) throws FullException {
    for (T fruit : many) {
      add(fruit);
    }
  }

  public T top() {
    return contents.get(0);
  }

  public List<T> all() {
    return contents;
  }

  public class Tag {
    public String name() {
      return top().name() + " x" + Basket.this.room;
    }
  }

  public static class Builder {
    private int room;

    public Builder room(int room) {
      this.room = room;
      return this;
    }

    public <F extends Fruit> Basket<F> build() {
      return new Basket<>(this);
    }
  }
}
