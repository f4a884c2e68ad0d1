package orchard.fruit;

/** Something that gets ready in time, such as a {@link Fruit}. */
public interface Ripens {
  int SEASON_DAYS = 90;

  int daysLeft();

  /** True once {@link #daysLeft()} is zero. */
  default boolean isRipe() {
    return daysLeft() == 0;
  }
}
