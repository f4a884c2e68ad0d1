package orchard.fruit;

public class Pear extends Fruit {
  @Override
  public String name() {
    int age = 1; // hides the inherited age
    return "Pear " + age + "/"
        + this.age;
  }
}
