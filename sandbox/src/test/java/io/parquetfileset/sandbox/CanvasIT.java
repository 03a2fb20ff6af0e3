package io.parquetfileset.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.interactions.Actions;

/** A newcomer's first steps, in Chromium. {@code -Dscreenshot=docs/canvas.png} takes the README's picture. */
class CanvasIT {
    private ChromeDriver browser;

    private static Optional<File> onPath(String name) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, name))
                .filter(File::canExecute)
                .findFirst();
    }

    private static ChromeDriver chromium(Path profile) {
        ChromeOptions options = new ChromeOptions()
                .setBinary(onPath("chromium").orElseThrow())
                .addArguments(
                        "--headless",
                        "--disable-gpu",
                        "--disable-quic",
                        "--no-first-run",
                        "--disable-background-networking",
                        "--disable-component-update",
                        "--disable-sync",
                        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                        "--window-size=1400,1000",
                        "--user-data-dir=" + profile);
        if (System.getProperty("user.name").equals("root")) {
            options.addArguments("--no-sandbox");
        }
        return new ChromeDriver(
                new ChromeDriverService.Builder()
                        .usingDriverExecutable(onPath("chromedriver").orElseThrow())
                        .build(),
                options);
    }

    /** Tries until it works, since the page is drawn and animated bit by bit. */
    private void on(String xpath, Consumer<WebElement> action) {
        Project.await(xpath, Duration.ofSeconds(40), () -> {
            try {
                action.accept(browser.findElement(By.xpath(xpath)));
                return true;
            } catch (WebDriverException notYet) {
                return false;
            }
        });
    }

    private void click(String xpath) {
        on(xpath, WebElement::click);
    }

    @Test
    void dragTheReaderSetDirectoryAndPressVerify() throws IOException {
        Assumptions.assumeTrue(
                onPath("chromium").isPresent() && onPath("chromedriver").isPresent(),
                "chromium and chromedriver are not on PATH");
        Path work = Checks.work("canvas");
        try (NiFi nifi = NiFi.withProduct(work.resolve("nifi")).start()) {
            Examples.writeSampleOrders(nifi, work.resolve("nifi"));
            browser = chromium(work.resolve("profile"));
            try {
                browser.get(nifi.url() + "/nifi");
                on(
                        "//button[contains(@class, 'icon-processor')]",
                        icon -> new Actions(browser)
                                .clickAndHold(icon)
                                .moveByOffset(30, 60)
                                .moveByOffset(300, 150)
                                .pause(300)
                                .release()
                                .perform());
                on("//mat-dialog-container//input", filter -> filter.sendKeys("ReadParquetFileSet"));
                click("//mat-dialog-container//td[contains(., 'ReadParquetFileSet')]");
                click("//mat-dialog-container//button[contains(., 'Add')]");
                on(
                        "//*[@class = 'processor-name'][not(//mat-dialog-container)]",
                        processor -> new Actions(browser).doubleClick(processor).perform());
                click("//*[@role = 'tab'][contains(., 'Properties')]");
                click("//property-table//tr[td[1][normalize-space() = 'Directory']]/td[2]/div");
                on(
                        "//*[contains(@class, 'CodeMirror-code')]",
                        editor -> new Actions(browser)
                                .click(editor)
                                .sendKeys("warehouse/sales/orders")
                                .perform());
                click("//button[normalize-space() = 'Ok']");
                click("//property-verification//button");
                // The dialog for attribute values ignores a click that comes while it is still opening.
                String verify =
                        "//mat-dialog-container[contains(., 'Referenced Attributes')]//button[normalize-space() = 'Verify']";
                on(verify, WebElement::getText);
                Project.await("the dialog to close", Duration.ofSeconds(30), () -> {
                    try {
                        browser.findElements(By.xpath(verify))
                                .forEach(button -> browser.executeScript("arguments[0].click()", button));
                        return browser.findElements(By.xpath(verify)).isEmpty();
                    } catch (WebDriverException closing) {
                        return false;
                    }
                });
                on(
                        "//property-verification[contains(., 'Read schema')]",
                        results -> assertThat(results.getText())
                                .contains("3 files match", "id INT64, amount DOUBLE, city STRING"));
            } finally {
                Files.write(
                        Project.ROOT.resolve(System.getProperty(
                                "screenshot", work.resolve("canvas.png").toString())),
                        browser.getScreenshotAs(OutputType.BYTES));
                browser.quit();
            }
        }
    }
}
