"""Small SALSA and XMI files, as other programs write them."""

from functools import partial
from io import BytesIO

from expansion.formats import Findings
from expansion.formats.source import Source

SALSA = """<?xml version="1.0" encoding="ISO-8859-1"?>
<corpus><head><meta><author>A project</author></meta>
<frames xmlns="http://www.clt-st.de/framenet/frame-database">
  <frame name="Start"><element name="Event" optional="false"/><element name="Time" optional="true"/>
  </frame></frames></head><body>
<s id="a"><graph root="a_1"><terminals><t id="a_1" word="Jörg"/></terminals></graph></s>
<s id="b"><graph root="b_501"><terminals>
    <t id="b_1" word="Der"/><t id="b_2" word="Arbeitstag" morph="Sg"/>
    <t id="b_3" word="fängt" pos="VVFIN"/><t id="b_4" word="früh"/><t id="b_5" word="an"/>
  </terminals><nonterminals>
    <nt id="b_500" cat="NP"><edge label="NK" idref="b_1"/><edge label="NK" idref="b_2"/>
      <secedge label="SB" idref="b_501"/></nt>
    <nt id="b_501" cat="S"><edge label="SB" idref="b_500"/><edge label="HD" idref="b_3"/></nt>
  </nonterminals></graph>
  <sem><globals><global type="REEXAMINE"/></globals>
  <splitwords><splitword idref="b_2"><part id="p0" word="Arbeit"/><part id="p1" word="Tag"/>
  </splitword></splitwords><frames>
  <frame name="Start" id="f1"><target lemma="anfangen"><fenode idref="b_5"/><fenode idref="b_3"/>
    </target><flag name="Metaphor"/>
    <fe name="Event" id="e1"><fenode idref="b_500"/></fe>
    <fe name="Time" id="e2"><fenode idref="p1"/></fe>
    <fe name="Agent" id="e3"><fenode idref="a_1"/><flag name="Definite_Interpretation"/></fe>
    <fe name="Place" id="e4"><flag name="INI"/></fe>
    <fe name="Source" id="e5"><flag name="Speaker"/></fe></frame>
  </frames><usp><uspfes><uspblock><uspitem idref="e2"/></uspblock></uspfes></usp></sem></s>
<s id="c" source="radio"><graph root="c_500" discontinuous="false"><terminals>
    <t id="c_1" word="Sie"/><t id="c_2" word=""/><t id="c_3" word="rechnet" pos="VVFIN"/>
  </terminals><nonterminals><nt id="c_500" cat="S"><edge label="SB" idref="c_1"/>
    <edge label="OA" idref="c_2"/><edge label="HD" idref="c_3"/></nt></nonterminals></graph>
  <sem><globals><global type="LATER" param="syntax">Ask &amp; see</global></globals><frames>
  <frame name="rechnen1-salsa" id="c_f1" source="SALSA" usp="yes">
    <target lemma="rechnen" headlemma="rechnen"><fenode idref="c_3"/></target>
    <fe name="Counter" id="c_e1" usp="yes"><fenode idref="c_1"/>
      <flag name="Unsure" source="second pass">or the Topic?</flag></fe>
    <fe name="Sum" id="c_e2"><fenode idref="d_2"/><fenode idref="b_500"/><fenode idref="d_1"/>
      <flag name="Definite_Interpretation"/></fe></frame>
  <frame name="Coreference" id="c_f2"><target><fenode idref="c_3"/></target></frame>
  <frame name="Expectation" id="c_f3" usp="yes"><target><fenode idref="c_3"/></target>
    <fe name="Cognizer" id="c_e3" usp="yes"><fenode idref="c_1"/></fe></frame></frames>
  <usp><uspframes><uspblock><uspitem idref="c_f1"/><uspitem idref="c_f3"/></uspblock></uspframes>
  <uspfes><uspblock><uspitem idref="c_e1"/><uspitem idref="c_e3"/></uspblock></uspfes></usp>
</sem></s><s id="d">
<graph><terminals><t id="d_1" word="Drei"/><t id="d_2" word="Euro"/></terminals></graph></s>
</body></corpus>"""

_DKPRO = "http:///de/tudarmstadt/ukp/dkpro/core/api"
XMI = f"""<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" xmi:version="2.0"
  xmlns:type1="{_DKPRO}/metadata/type.ecore" xmlns:type2="{_DKPRO}/segmentation/type.ecore"
  xmlns:type3="{_DKPRO}/semantics/type.ecore" xmlns:pos="{_DKPRO}/lexmorph/type/pos.ecore"
  xmlns:dependency="{_DKPRO}/syntax/type/dependency.ecore"
  xmlns:custom="http:///webanno/custom.ecore">
<cas:NULL xmi:id="0"/>
<type1:DocumentMetaData xmi:id="2" sofa="1" documentTitle="shop.txt" documentId="admin"/>
<type2:Sentence xmi:id="3" sofa="1" begin="0" end="10"/>
<type2:Sentence xmi:id="4" sofa="1" begin="11" end="19" id="last"/>
<type2:Token xmi:id="5" sofa="1" begin="11" end="14"/>
<type2:Token xmi:id="6" sofa="1" begin="15" end="19" lemma="7" pos="9"/>
<type2:Lemma xmi:id="7" sofa="1" begin="15" end="19" value="sell"/>
<pos:NP xmi:id="8" sofa="1" begin="11" end="14" PosValue="NNP"/>
<pos:POS_VERB xmi:id="9" sofa="1" begin="15" end="19" PosValue="VBD"/>
<dependency:NSUBJ xmi:id="10" sofa="1" Governor="6" Dependent="5" DependencyType="nsubj"/>
<type3:SemPred xmi:id="11" sofa="1" begin="15" end="19" category="Selling" arguments="21 22 23"/>
<type3:SemArg xmi:id="12" sofa="1" begin="11" end="14"/>
<type3:SemArg xmi:id="13" sofa="1" begin="3" end="9"/>
<type3:SemArg xmi:id="14" sofa="1" begin="15" end="15"/>
<type3:SemArgLink xmi:id="21" role="Seller" target="12"/>
<type3:SemArgLink xmi:id="22" role="Goods" target="13"/>
<type3:SemArgLink xmi:id="23" role="Buyer" target="14"/>
<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString="🚲 A bike.&#10;Mia sold"/>
</xmi:XMI>"""


def read_with(reader, data):
    """The sentences and the listed lines, from one reader alone."""
    findings = Findings()
    sentences = tuple(reader(Source("upload", partial(BytesIO, data), len(data)), findings))
    return sentences, findings.lines()
