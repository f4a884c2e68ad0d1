from fixtures import opened
from seamline.answers.findings import findings

SHOP = """
--- Shop.java
import org.springframework.cache.annotation.Cacheable;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.*;
class Shop {
    Shop other;
    @Transactional public void save() {}
    public void save(int times) {}
    @Transactional(propagation = Propagation.REQUIRES_NEW) public void audit() {}
    @Async public void mail() {}
    @Cacheable("prices") public int price() { return 1; }
    @Transactional private void hidden() {} // <- target private
    @Async public static void shared() {} // <- target static
    @Cacheable("stock") public final int sealed() { return 1; } // <- target final
    public void plain() {
        save(); // <- target bypasses
        this.mail(); // <- target bypasses
        price(); // <- target bypasses
        price(); // seamline-ignore proxy-bypass
        save(2);
        other.save();
        hidden();
    }
    @Transactional public void inside() {
        save();
        audit(); // <- target bypasses
    }
}
"""


def test_each_fault_is_reported_with_its_reason():
    with opened(SHOP) as fixture:
        found = findings(fixture.workspace.analysis).findings
        assert {fixture.line_of(one.location) for one in found} == fixture.targets
        for one in found:
            assert one.code == "proxy-bypass"
            assert fixture.workspace.line(one.location.file, one.location.line).split()[-1] in one.message


def test_weaving_needs_no_proxy():
    setup = "--- Setup.java\n@EnableTransactionManagement(mode = AdviceMode.ASPECTJ) class Setup {}\n"
    with opened(SHOP + setup) as fixture:
        assert findings(fixture.workspace.analysis).findings == ()


def test_another_librarys_annotation_is_left_alone():
    with opened(SHOP.replace("org.springframework", "com.elsewhere")) as fixture:
        assert findings(fixture.workspace.analysis).findings == ()
