package io.rookery.it.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import io.rookery.it.harness.Browser;
import io.rookery.it.harness.Patience;
import java.time.Duration;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;

/** The console in a browser, used as a person would: with a mouse and a keyboard, and by what is written on it. */
record ConsolePage(Browser browser) {
    /** Loads the page afresh. The address may hold a user and a password, which the browser then remembers. */
    void load(String address) throws Exception {
        browser.evaluate("window.isOld = true");
        browser.open(address);
        await("!window.isOld && document.readyState === 'complete'");
    }

    /** Goes to a view, as a link would. */
    void show(String... segments) throws Exception {
        browser.evaluate("location.hash = " + quote("#/" + String.join("/", segments)));
    }

    /** Waits until the texts stand in this order in the first such element. */
    void awaitText(String selector, String... texts) {
        soon(String.join(", ", texts))
                .untilAsserted(() -> assertThat(text(selector))
                        .as(() -> selector + " in " + text("body") + browser.complaints())
                        .containsSubsequence(texts));
    }

    void await(String condition) {
        soon(condition)
                .untilAsserted(() -> assertThat(browser.evaluate("Boolean(" + condition + ")"))
                        .as(() -> condition + " in " + text("body") + browser.complaints())
                        .isEqualTo("true"));
    }

    String text(String selector) {
        try {
            return browser.evaluate("document.querySelector(%s)?.innerText ?? ''".formatted(quote(selector)))
                    .replaceAll("\\s+", " ");
        } catch (Exception failure) {
            throw new AssertionError(failure);
        }
    }

    int count(String selector) throws Exception {
        return Integer.parseInt(browser.evaluate("document.querySelectorAll(%s).length".formatted(quote(selector))));
    }

    /**
     * Clicks the first such element whose text starts so, and leaves the mouse out of the way. A refresh can move the
     * element after the mouse is aimed, so a click that misses is kept from the page and made again.
     */
    void click(String selector, String text) {
        soon("a click on " + element(selector, text)).until(() -> {
            double[] point = pointAt(selector, text);
            browser.evaluate("""
                    window.isHit = false;
                    window.aim = new AbortController();
                    addEventListener('click', event => {
                      aim.abort();
                      isHit = Boolean(%s?.contains(event.target));
                      if (isHit) return;
                      event.preventDefault();
                      event.stopImmediatePropagation();
                    }, { capture: true, signal: aim.signal });""".formatted(element(selector, text)));
            browser.mouse("mousePressed", point[0], point[1]);
            browser.mouse("mouseReleased", point[0], point[1]);
            browser.mouse("mouseMoved", 0, 0);
            // A click that loads another page leaves neither variable behind.
            return browser.evaluate("window.aim?.abort(); window.isHit ?? true").equals("true");
        });
    }

    double[] pointAt(String selector, String text) throws Exception {
        // Found and measured in one step, since a refresh can replace the element between two.
        String middle = """
                {
                  const element = %s;
                  element?.scrollIntoView({ block: 'nearest' });
                  const box = element?.getClientRects()[0];
                  box ? `${box.x + box.width / 2} ${box.y + box.height / 2}` : '';
                }""".formatted(element(selector, text));
        await(element(selector, text));
        String found = soon("the place of " + text).until(() -> browser.evaluate(middle), place -> !place.isEmpty());
        double[] point =
                Stream.of(found.split(" ")).mapToDouble(Double::parseDouble).toArray();
        browser.mouse("mouseMoved", point[0], point[1]);
        return point;
    }

    /** Types into the control with this name, which is the open dialog's if there is one. */
    void fill(String name, String text) throws Exception {
        await(control(name));
        browser.evaluate("%1$s.focus(); %1$s.select()".formatted(control(name)));
        browser.type(text);
    }

    /** For a list or a date, whose pickers lie outside the page. */
    void choose(String name, String value) throws Exception {
        await(control(name));
        browser.evaluate(
                "%1$s.value = %2$s; %1$s.dispatchEvent(new Event('input'))".formatted(control(name), quote(value)));
    }

    /** The elements that are wider than their room, and those that markup in a name would have made. */
    String flaws() throws Exception {
        return browser.evaluate("""
                [...document.querySelectorAll('html, aside, .table, dialog')].filter(each => each.scrollWidth > each.clientWidth + 1)
                  .concat([...document.querySelectorAll('#app script, main img, #app b')])
                  .map(each => `${each.tagName} ${each.closest('[id]')?.id} ${each.scrollWidth}`).join()""");
    }

    private static String element(String selector, String text) {
        return "[...document.querySelectorAll(%s)].find(each => each.innerText.trim().startsWith(%s))"
                .formatted(quote(selector), quote(text));
    }

    private static String control(String name) {
        return "(document.querySelector('dialog') ?? document).querySelector('[name=%s]')".formatted(name);
    }

    private static ConditionFactory soon(String what) {
        return Patience.waitFor(what).pollInSameThread().pollInterval(Duration.ofMillis(20));
    }

    private static String quote(String text) {
        return TextNode.valueOf(text).toString();
    }
}
