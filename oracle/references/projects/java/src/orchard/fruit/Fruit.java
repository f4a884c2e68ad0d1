package orchard.fruit;

/**
 * One picked fruit. The words Basket and weigh here are not links.
 *
 * @see Grade#TABLE
 * @see orchard.store.Basket
 */
public abstract class Fruit implements Ripens {
  public static final int USUAL_GRAMS = 150;

  private int grams;
  protected int age;

  protected Fruit() {
    this(USUAL_GRAMS);
  }

  /**
   * Prefer {@link #Fruit()} for a weight of {@value #USUAL_GRAMS}.
   *
   * @param grams the weight when picked
   */
  protected Fruit(int grams) {
    this.grams = grams;
  }

  public int getGrams() {
    return grams;
  }

  public void setGrams(int grams) {
    this.grams = grams;
  }

  public abstract String name();

  @Override
  public int daysLeft() {
    return SEASON_DAYS - age;
  }

  public Grade grade() {
    return isRipe() ? Grade.TABLE : Grade.JUICE;
  }
}
