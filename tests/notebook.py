from engine.driver.report import Listener


class Notebook(Listener):
    def __init__(self):
        self.remarks, self.last = [], None

    def remark(self, text):
        self.remarks.append(text)

    def report(self, report):
        self.last = report
