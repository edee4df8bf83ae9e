import ij.ImagePlus;
import ij.gui.Roi;
import ij.io.Opener;
import ij.io.RoiDecoder;
import ij.measure.Measurements;
import ij.measure.ResultsTable;
import ij.plugin.filter.Analyzer;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/**
 * Takes pairs of an image and a RoiSet.zip, and measures each ROI in ImageJ, into ZIP.csv. The ROI
 * Manager needs a display, so the zip is read here, with the same stream and decoder.
 */
public class MeasureRois implements Measurements {
    static final int COLUMNS = AREA | MEAN | MIN_MAX | CENTROID | PERIMETER | RECT | FERET | MEDIAN;

    public static void main(String[] paths) throws IOException {
        for (int i = 0; i < paths.length; i += 2)
            measure(new Opener().openImage(paths[i]), paths[i + 1]);
    }

    static void measure(ImagePlus image, String path) throws IOException {
        ResultsTable table = new ResultsTable();
        Analyzer analyzer = new Analyzer(image, COLUMNS, table);
        try (ZipInputStream zip = new ZipInputStream(new FileInputStream(path))) {
            for (ZipEntry entry; (entry = zip.getNextEntry()) != null;) {
                Roi roi = new RoiDecoder(zip.readAllBytes(), entry.getName()).getRoi();
                if (roi.hasHyperStackPosition())
                    image.setPosition(roi.getCPosition(), roi.getZPosition(), roi.getTPosition());
                else if (roi.getPosition() > 0)
                    image.setSlice(roi.getPosition());
                image.setRoi(roi);
                analyzer.measure();
                table.addValue("Name", roi.getName());
                table.addValue("Slice", image.getCurrentSlice());
            }
        }
        table.setPrecision(9);
        table.saveAs(path + ".csv");
    }
}
