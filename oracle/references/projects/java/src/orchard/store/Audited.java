package orchard.store;

public @interface Audited {
  String by();

  int every() default 1;
}
