<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// Trains on N tracks share one bridge. A gate lets them over in the order of their arrival.
const int N = 4;
typedef int[0, N - 1] train_t;

const int BRAKING_POINT = 10; // after announcing itself, a train can be stopped for this long

chan arrive[N], depart[N], halt[N];
urgent chan proceed[N];</declaration>
  <template>
    <name x="0" y="0">Train</name>
    <parameter>const train_t me</parameter>
    <declaration>clock x;</declaration>
    <location id="far" x="0" y="0">
      <name x="-17" y="-34">Far</name>
    </location>
    <location id="near" x="0" y="170">
      <name x="-60" y="153">Near</name>
      <label kind="invariant" x="-76" y="170">x &lt;= 20</label>
    </location>
    <location id="halted" x="170" y="306">
      <name x="144" y="323">Halted</name>
    </location>
    <location id="starting" x="340" y="170">
      <name x="357" y="153">Starting</name>
      <label kind="invariant" x="357" y="170">x &lt;= 12</label>
    </location>
    <location id="bridge" x="340" y="0">
      <name x="357" y="-17">Bridge</name>
      <label kind="invariant" x="357" y="0">x &lt;= 6</label>
    </location>
    <init ref="far"/>
    <transition>
      <source ref="far"/>
      <target ref="near"/>
      <label kind="synchronisation" x="-85" y="60">arrive[me]!</label>
      <label kind="assignment" x="-85" y="77">x = 0</label>
    </transition>
    <transition>
      <source ref="near"/>
      <target ref="bridge"/>
      <label kind="guard" x="153" y="102">x &gt; BRAKING_POINT</label>
      <label kind="assignment" x="153" y="119">x = 0</label>
    </transition>
    <transition>
      <source ref="near"/>
      <target ref="halted"/>
      <label kind="guard" x="-85" y="238">x &lt;= BRAKING_POINT</label>
      <label kind="synchronisation" x="-85" y="255">halt[me]?</label>
    </transition>
    <transition>
      <source ref="halted"/>
      <target ref="starting"/>
      <label kind="synchronisation" x="272" y="238">proceed[me]?</label>
      <label kind="assignment" x="272" y="255">x = 0</label>
    </transition>
    <transition>
      <source ref="starting"/>
      <target ref="bridge"/>
      <label kind="guard" x="349" y="68">x &gt;= 8</label>
      <label kind="assignment" x="349" y="85">x = 0</label>
    </transition>
    <transition>
      <source ref="bridge"/>
      <target ref="far"/>
      <label kind="guard" x="136" y="-42">x &gt;= 4</label>
      <label kind="synchronisation" x="136" y="-25">depart[me]!</label>
    </transition>
  </template>
  <template>
    <name x="0" y="0">Gate</name>
    <declaration>train_t queue[N]; // the train that has the bridge comes first
int[0, N] length;

void join(train_t train)
{
    queue[length++] = train;
}

void serve()
{
    for (i : int[0, N - 1]) {
        queue[i] = i + 1 &lt; length ? queue[i + 1] : 0;
    }
    length--;
}</declaration>
    <location id="open" x="0" y="0">
      <name x="-60" y="-8">Open</name>
    </location>
    <location id="taken" x="306" y="0">
      <name x="289" y="-34">Taken</name>
    </location>
    <location id="halting" x="578" y="0">
      <name x="595" y="-8">Halting</name>
      <committed/>
    </location>
    <init ref="open"/>
    <transition>
      <source ref="open"/>
      <target ref="taken"/>
      <label kind="select" x="110" y="-170">t : train_t</label>
      <label kind="guard" x="110" y="-153">length == 0</label>
      <label kind="synchronisation" x="110" y="-136">arrive[t]?</label>
      <label kind="assignment" x="110" y="-119">join(t)</label>
      <nail x="153" y="-94"/>
    </transition>
    <transition>
      <source ref="open"/>
      <target ref="taken"/>
      <label kind="guard" x="94" y="-42">length &gt; 0</label>
      <label kind="synchronisation" x="94" y="-25">proceed[queue[0]]!</label>
    </transition>
    <transition>
      <source ref="taken"/>
      <target ref="open"/>
      <label kind="synchronisation" x="94" y="102">depart[queue[0]]?</label>
      <label kind="assignment" x="94" y="119">serve()</label>
      <nail x="153" y="94"/>
    </transition>
    <transition>
      <source ref="taken"/>
      <target ref="halting"/>
      <label kind="select" x="408" y="-128">t : train_t</label>
      <label kind="synchronisation" x="408" y="-111">arrive[t]?</label>
      <label kind="assignment" x="408" y="-94">join(t)</label>
      <nail x="442" y="-68"/>
    </transition>
    <transition>
      <source ref="halting"/>
      <target ref="taken"/>
      <label kind="synchronisation" x="366" y="77">halt[queue[length - 1]]!</label>
      <nail x="442" y="68"/>
    </transition>
  </template>
  <system>system Train, Gate;</system>
  <queries>
    <query>
      <formula>A[] forall (i : train_t) forall (j : train_t) Train(i).Bridge and Train(j).Bridge imply i == j</formula>
      <comment>At most one train is on the bridge.</comment>
    </query>
    <query>
      <formula>A[] forall (i : train_t) Train(i).Bridge imply Gate.queue[0] == i</formula>
      <comment>Trains cross in the order of their arrival.</comment>
    </query>
    <query>
      <formula>E&lt;&gt; Train(0).Bridge and forall (i : train_t) i == 0 or Train(i).Halted</formula>
      <comment>One train can cross while all the others wait.</comment>
    </query>
  </queries>
</nta>
