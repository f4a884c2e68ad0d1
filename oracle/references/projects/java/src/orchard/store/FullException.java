package orchard.store;

public class FullException extends Exception {
  private static final long serialVersionUID = 1;

  public final int room;

  FullException(int room) {
    this.room = room;
  }
}
